from nlitool.report.table import Table, as_text

WIDE = Table("T", ["Run", *"abcdefgh"], [[1, *[1234.5] * 8]], ["† A note " + "that goes on " * 9])


def test_a_narrow_terminal_loses_no_figure():
    lines = as_text(WIDE, 40).splitlines()
    assert max(map(len, lines)) <= 40
    assert [line.split() for line in lines if "1,234.5" in line] == [["1", *["1,234.5"] * 4]] * 2


def test_a_column_of_prose_is_wrapped():
    table = Table("T", ["Name", "What"], [["a", "word " * 20], ["b", ""]])
    text = as_text(table, 40)
    assert max(map(len, text.splitlines())) <= 40
    assert (text.count("word"), text[-1]) == (20, "b")


def test_latex_prints_the_meaning_of_a_dagger():
    assert r"\caption{T. \dag{} A note" in WIDE.render("latex")
