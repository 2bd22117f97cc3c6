import pytest

from corpora.errors import UsageError
from corpora.l1 import find_l1, macrolanguage, parse_l1s


@pytest.mark.parametrize(
    "label",
    ["Mandarin", "Traditional Chinese", "zh", "ZHO", "CHI", " chinese ", "zh-Hant-TW", "yue"],
)
def test_spellings_of_chinese_group_together(label):
    assert macrolanguage(find_l1(label)) == ("Chinese", "zho")


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Cantonese", "Cantonese"),
        ("el", "Greek"),
        ("GER", "German"),
        ("FRE", "French"),
        ("Farsi", "Persian"),
        ("pt_BR", "Portuguese"),
        ("Portuguese(Brazil)", "Portuguese"),
        ("Swahili", "Swahili"),
        ("ko", "Korean"),
        ("Ｋｏｒｅａｎ", "Korean"),
        ("CHN", "Chinese"),
        ("ARA", "Arabic"),
        ("Taiwanese", "Min Nan"),
    ],
)
def test_labels_get_the_fields_name(label, name):
    assert find_l1(label).name == name


@pytest.mark.parametrize("label", ["", "NA", "n/a", "NaN", "null", "Other", "?"])
def test_missing_labels_are_no_language(label):
    assert find_l1(label) is None


def test_indonesian_is_not_grouped_under_malay():
    assert macrolanguage(find_l1("id")).name == "Indonesian"


def test_sets_and_lists_mix():
    assert len(parse_l1s("TOEFL-11, ru, Japanese")) == 12


def test_unknown_name_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean Japanese"):
        parse_l1s("Japanees")
