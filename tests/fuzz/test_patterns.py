"""Each engine matches patterns without backtracking, and must agree with JavaScript's own way."""

import json
from random import Random

import pytest

from tests.conformance.runner import document, record, wire
from tests.fuzz.node import in_python, node_engine
from trax_sm import Machine
from trax_sm.ir.patterns import pattern_fault

ATOMS = r"""a a b . 😀 é - \. \- \/ \d \D \w \W \s \S \n \0 \cJ \x61 \u0061 \u{1F600} \ud83d\ude00
\ud83d \p{L} \P{Ll} \p{Script=Greek} [ab] [^a] [] [^] [a-😀] [\w-] [\d-a] [^\W\d] [\b] [\ud83d]
^ $ \b \B \1 \2 \k<n> { } ] \e""".split()  # noqa: SIM905
GROUPS = ["(", "(", "(?:", "(?<n>", "(?=", "(?!", "(?<=", "(?<!", "(?i:"]
REPEATS = [*[""] * 9, "*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,2}", "{2,}", "{,2}"]
REPEATS += ["{0,2}", "{1,3}"]


def pattern(random, depth=2):
    def term():
        if depth and random.random() < 0.3:
            return f"{random.choice(GROUPS)}{pattern(random, depth - 1)})"
        return random.choice(ATOMS)

    def sequence():
        return "".join(term() + random.choice(REPEATS) for _ in range(random.randint(0, 3)))

    return "|".join(sequence() for _ in range(random.choice([1, 1, 1, 2])))


def any_syntax(random):
    return random.choice(["%s", "^(?:%s)$"]) % pattern(random)


def nested_loops(random):
    def part():
        atoms = random.choices(["a", "😀", ".", r"\p{L}"], k=random.randint(0, 2))
        return "".join(atom + random.choice(["", "", *counts]) for atom in atoms)

    counts = ["?", "*", "+", "{2}", "{1,2}", "{0,2}", "{1,3}"]
    inner, outer = random.choices(counts, k=2)
    return f"^({part()}(a{part()}){inner}{part()}){outer}{part()}$"


def differences(in_node, random, write, alphabet):
    """Gives each text to 90 patterns at once, as the fields of one object."""
    patterns = set()
    while len(patterns) < 90:
        if not pattern_fault(text := write(random)):
            patterns.add(text)
    fields = {text: {"type": "string", "pattern": text} for text in sorted(patterns)}
    ir = document(states={"Free": {"type": "object"}, "Checked": record(fields)})
    texts = ["".join(random.choices(alphabet, k=n // 6)) for n in range(5, 45)]
    calls = [{"rehydrate": wire("Checked", json.dumps(dict.fromkeys(fields, t)))} for t in texts]
    machine = Machine.from_ir(ir)
    by_host = in_node(ir, [{"patterns": list(fields), "text": text} for text in texts])
    for text, call, theirs, host in zip(texts, calls, in_node(ir, calls), by_host, strict=True):
        for outcome in (in_python(machine, call), theirs):
            refusing = {name for _, name in outcome.get("issues", ())}
            yield from ((name, text) for name in refusing ^ set(host["refusing"]))


@pytest.mark.parametrize(
    ("write", "alphabet"), [(any_syntax, "aaabb1 -\nÉλ😀😀"), (nested_loops, "aa😀")]
)
def test_a_pattern_that_python_takes_means_the_same_in_node(write, alphabet):
    with node_engine() as in_node:
        for seed in range(8):
            assert list(differences(in_node, Random(seed), write, alphabet)) == []
