import math

from hypothesis import given, settings
from hypothesis import strategies as st

from ocrmem.language.alphabet import Alphabet
from ocrmem.language.counts import read_corpus
from ocrmem.language.trie import build_trie

WORDS = st.text("abc", min_size=1, max_size=4)


def capitals(tmp_path, text):
    (tmp_path / "corpus.txt").write_text(text, "utf-8")
    return read_corpus([tmp_path / "corpus.txt"], Alphabet()).capitals


def test_only_words_within_a_sentence_show_their_case(tmp_path):
    found = capitals(tmp_path, "We met Zoé, Ann and Zoé. Then we left.\n" * 10)
    assert found["zoe"] == round(math.log(20.5 / 0.5))
    assert found["ann"] == -found["we"] == round(math.log(10.5 / 0.5))
    assert "then" not in found


def test_text_in_one_case_and_lists_of_counts_show_nothing(tmp_path):
    assert capitals(tmp_path, "we met in london\nWE MET IN LONDON\n") == {}
    assert capitals(tmp_path, "London 12\nthe 300\n") == {}


@settings(max_examples=50, derandomize=True)
@given(st.sets(WORDS), WORDS)
def test_a_trie_finds_its_words_and_no_others(words, other):
    trie, nodes = build_trie(dict.fromkeys(words, 1.0), "abc")
    for word in words | {other}:
        node = trie.node(["abc".index(letter) for letter in word])
        assert node == nodes[word] if word in words else trie.weights[node] == 0
