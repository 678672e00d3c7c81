"""Follows the how-to in docs/tutorials/training.md, for its test and its benchmark."""

import subprocess
import sys

from markdown_it import MarkdownIt

from tests.support import ROOT


def train(club, seconds):
    """Writes the page's files, trains for that long, and returns the bot's folder."""
    for token in MarkdownIt().parse((ROOT / "docs/tutorials/training.md").read_text(encoding="utf-8")):
        if token.type == "fence" and token.info == "python":
            club.write(token.content.split()[1], token.content)
    subprocess.run([sys.executable, "train.py", str(seconds)], cwd=club.folder, check=True)
    return club.folder / "learner"
