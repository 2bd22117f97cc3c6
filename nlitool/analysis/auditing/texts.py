"""How the audit quotes a text and words a number."""

EXCERPT = 60


def excerpt(text: str, around: int = 0) -> str:
    start = max(around - EXCERPT // 2, 0)
    shown = " ".join(text[start : start + EXCERPT].split())
    before, after = "…" if start > 0 else "", "…" if start + EXCERPT < len(text) else ""
    return before + shown + after


def percent(part: float, whole: float) -> float:
    return 100 * float(part) / whole


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
