"""The colour of each level's badge in the terminal. `page.css` has those of the reports."""

from vedette.core.report import Level

BADGES = {
    Level.ALERT: "bold white on red",
    Level.REVIEW: "bold black on yellow",
    Level.INCONCLUSIVE: "bold white on blue",
    Level.CLEAR: "bold white on dark_green",
}
