"""Chooses which of the encoder's 250,000 tokens are shipped.

Usage: vocabulary.py TOKENIZER_JSON OUT

The parser reads text in small letters. It keeps the tokens that spell the commoner words of its
languages, and every single letter of their scripts, so that any other word can still be spelt.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from wordfreq import top_n_list

WORDS = {"en": 120_000, "ru": 120_000, "id": 25_000, "zh": 50_000}
SPECIAL_TOKENS = 4
# wordfreq has no Kazakh, so its tokens are found by their letters, and by being common.
KAZAKH = re.compile("▁?[а-яёі]*[әғқңөұүһ][а-яёіәғқңөұүһ]*|▁?[а-яё]*[ыэ][а-яё]*і[а-яёі]*")
CYRILLIC = re.compile("▁?[а-яёі]{1,5}")
LETTER = re.compile("▁?[\x21-\x7e\xa1-\u017f\u0400-\u04ff\u2010-\u20cf№\u3001-\u301f]?")
FIGURES = re.compile("▁?[0-9]{1,4}")


def main(source: Path, out: Path) -> None:
    tokenizer = Tokenizer.from_file(str(source))
    tokenizer.no_padding()
    pieces = [piece for piece, _ in json.loads(source.read_text())["model"]["vocab"]]
    kept = np.zeros(len(pieces), dtype=bool)
    kept[:SPECIAL_TOKENS] = True
    for language, count in WORDS.items():
        words = top_n_list(language, count)
        # Chinese has no spaces, so its words seldom come first.
        texts = ["，" + word for word in words] if language == "zh" else words
        for encoding in tokenizer.encode_batch(texts):
            kept[encoding.ids] = True
    for place, piece in enumerate(pieces):
        patterns = (KAZAKH, CYRILLIC, LETTER, FIGURES)
        kept[place] |= piece == piece.lower() and any(it.fullmatch(piece) for it in patterns)
    out.write_bytes(np.packbits(kept, bitorder="little").tobytes())
    print(f"{kept.sum()} tokens are kept")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
