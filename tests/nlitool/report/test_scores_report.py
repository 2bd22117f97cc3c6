import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from nlitool import load_recipe
from nlitool.report.pages.methods import describe_recipe
from tests.nlitool.stocking import stock
from tests.prose import prose

HABITS = {"Korean": "nowadays", "French": "indeed", "Thai": "sometime"}
LONG_NAME = "Written_Examinations_2024_<i>"
BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)


@pytest.fixture(autouse=True)
def corpora():
    """Each L1 has a habit, and one Korean writer signs half of the Korean texts."""
    for seed, corpus in enumerate(["blogs", LONG_NAME]):
        rows = []
        for n in range(120):
            l1, signs = list(HABITS)[n % 3], n % 6 == 0
            text = f"{HABITS[l1]} {prose(1000 * seed + n, 40)}{' quetzalina' * signs}"
            rows.append((text, l1, {"author": f"{corpus}{0 if signs else n}"}))
        stock(corpus, rows, source="fce" if seed else "table")


@pytest.fixture
def report(cli):
    Path("words.toml").write_text("[features.word]\nlongest = 1\n")

    def run(*arguments):
        run = cli(*arguments, "--recipe", "words.toml", "--report", "r.html", "--json")
        return run.json["results"], LexborHTMLParser(Path("r.html").read_text("utf-8"))

    return run


def section(page, title):
    return next(part for part in page.css("section") if part.css_first("h2").text() == title)


def test_the_page_shows_the_scores_with_what_a_paper_needs(report):
    results, page = report("crosseval", "--figures", "figures")
    drawn = [text.text() for text in section(page, "Accuracy").css("svg text")]
    paper = section(page, "For a paper").text()
    for result in results:
        assert f"{result['accuracy']:.1f}" in drawn and "chance 33.3" in drawn
        assert "{:.1f}–{:.1f}".format(*result["interval"]) in drawn
        assert result["signature"] in paper
    assert f"trained on blogs (120 texts) and tested on {LONG_NAME} (120 texts, 3 L1s)" in paper
    assert "word 1-grams" in paper and "Yannakoudakis" in paper and "brooke2012robust" in paper
    kinds = sorted(file.stem.split("-")[0] for file in Path("figures").glob("*.svg"))
    assert kinds == ["accuracy", "confusion", "confusion", "scores", "tokens"]


def test_a_feature_of_few_writers_is_shown_only_when_asked_for(report):
    def features(*options):
        return {code.text() for code in report("crosseval", *options)[1].css(".terms code")}

    shared = features()
    assert shared >= set(HABITS.values()) and "quetzalina" not in Path("r.html").read_text("utf-8")
    assert "quetzalina" in features("--report-texts")


def test_the_methods_follow_the_options(report):
    _, page = report("evaluate", "blogs", "--folds", 2, "--masked", "--min-tokens", 5, "--no-guard")
    methods = section(page, "For a paper").css_first(".prose").text()
    for phrase in ("in 2 folds of whole writers", "were masked", "--min-tokens 5"):
        assert phrase in methods
    assert "No known writer" not in methods


def test_the_methods_claim_no_step_that_did_not_run(report):
    steps = ["adaptation.method=self_training", "training.join=99", "training.join_only=tweets"]
    _, page = report("evaluate", "blogs", "--folds=2", "--balance", *(f"--set={s}" for s in steps))
    methods = section(page, "For a paper").css_first(".prose").text()
    assert "bias adaptation" in methods
    assert not any(step in methods for step in ("self-training on", "were joined", "on each side"))


@pytest.mark.parametrize(
    ("recipe", "phrases"),
    [
        ('based_on = "accurate"', ["of a frozen", "ridge regression"]),
        ('based_on = "chat"\nchat.model = "m"', ["chat model m ", "zero-shot", "The prompt was"]),
        ('based_on = "finetune"\nfinetune.lora_rank = 8', ["with LoRA of rank 8"]),
        ('system = "python"\npython.object = "mine.py:model"', ["own code, mine.py:model"]),
        (
            'system = "combination"\nmembers.a.based_on = "default"\nmembers.b.based_on = "chat"',
            ["“a” and “b”", "averaged", "ridge regression", "zero-shot"],
        ),
    ],
)
def test_each_kind_of_system_is_described_as_what_it_is(recipe, phrases):
    Path("mine.py").write_text("from sklearn.svm import SVC\nmodel = SVC()\n")
    Path("mine.toml").write_text(recipe)
    said = " ".join(describe_recipe(load_recipe("mine.toml").settings(), []))
    assert all(phrase in said for phrase in phrases), said


def test_kept_runs_have_a_page_with_their_breakdown_and_citations(cli, report):
    report("crosseval")
    run = cli("runs", 1, 2, "--by", "l1", "--report", "r.html", "--bibtex", "c.bib", "--json")
    page = LexborHTMLParser(Path("r.html").read_text("utf-8"))
    breakdown = section(page, "Breakdown")
    assert "Korean (n = 40)" in [text.text() for text in breakdown.css("svg text")]
    subset = run.json["runs"][0]["by"][0]
    cells = [cell.text() for cell in breakdown.css_first("tbody tr").css("td")]
    assert cells[3:6] == [subset["group"], "40", f"{subset['accuracy']:.1f}"]
    assert Path("c.bib").read_text().count("@") == 3 and "{yannakoudakis" in page.text()


def test_a_test_set_with_no_labels_still_gets_a_page(report):
    stock("blind", [(prose(n + 5000, 40), None) for n in range(40)])
    results, page = report("evaluate", "blind", "--setting", "open-1")
    assert results[0]["accuracy"] is None
    assert "Confusion matrices" not in [title.text() for title in page.css("h2")]


MEASURE = """<script>
const inside = (a, b) =>
  a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
const labels = [...document.querySelectorAll("svg text")];
document.title = JSON.stringify({
  labels: labels.length,
  clipped: labels
    .filter(t => !inside(t.getBoundingClientRect(), t.closest("svg").getBoundingClientRect()))
    .map(t => t.textContent),
  scrolls: document.documentElement.scrollWidth > document.documentElement.clientWidth,
  styled: getComputedStyle(document.querySelector(".headlines")).display,
  requests: performance.getEntriesByType("resource").length,
});
</script>"""


@pytest.mark.skipif(not BROWSER, reason="Chromium is not on PATH")
def test_a_narrow_browser_shows_every_label_and_loads_nothing(report, tmp_path):
    _, page = report("crosseval", "--diagonal", "--folds", 2)
    page.css_first("meta[http-equiv]").decompose()  # it forbids scripts, the measuring one too
    Path("measured.html").write_text(page.html + MEASURE, "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=500,900 dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [BROWSER, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}/own"]
    shown = subprocess.run(
        [*command, (tmp_path / "measured.html").as_uri()], capture_output=True, timeout=120
    )
    found = json.loads(LexborHTMLParser(shown.stdout).css_first("title").text())
    assert found.pop("labels") > 50
    assert found == {"clipped": [], "scrolls": False, "styled": "flex", "requests": 0}
