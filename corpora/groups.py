"""Numbers that are tied together, directly or through others."""


class Groups:
    def __init__(self) -> None:
        self._parents: dict[int, int] = {}

    def leader(self, member: int) -> int:
        """The same number for all members of a group."""
        parents = self._parents
        while (parent := parents.get(member, member)) != member:
            parents[member] = parents.get(parent, parent)
            member = parents[member]
        return member

    def tie(self, first: int, second: int) -> None:
        self._parents[self.leader(first)] = self.leader(second)
