"""Make test bodies at random, run them with each outcome of their unknown conditions, and hold tcc to that.

Usage: random_bodies.py TCC FIRST_SEED COUNT

Prints each disagreement with its body, then one JSON line of counts, and exits with 1 if there was any.
"""

import contextlib
import copy
import itertools
import json
import random
import subprocess
import sys
import tempfile
import types
from pathlib import Path

import pytest
from record_runs import UNKNOWN, differences, leaves, parse_show

HEADER = """\
import contextlib
import copy

import pytest
from elsewhere import coin, fails, shuffle
from tensorrt_llm import LLM
from tensorrt_llm._utils import get_sm_version
from tensorrt_llm.llmapi import KvCacheConfig

def put(target, value):
    target["x"] = value

def put_unless(target, value, early):
    if early:
        return target
    target["y"] = value
    return {"x": value}

@contextlib.contextmanager
def for_a_while(target, value):
    target["x"] = value
    yield target

"""
LIST = "version: 0.0.1\nl0_h100:\n- condition: {wildcards: {gpu: ['*h100*']}}\n  tests:\n"
DICTS, KEYS = ["a", "b", "c"], ['"x"', '"y"', '"z"']


def condition(dice):
    name, key = dice.choice(DICTS), dice.choice(KEYS)
    return dice.choice([
        "coin(0)", "coin(1)", "not coin(0)", "get_sm_version() == 90", "get_sm_version() > 90", "n > 2",
        f"{key} in {name}", f"{name}.get({key}) == n", f"coin(1) and {name}.pop({key}, 0)", f"len({name}) > 1",
    ])  # fmt: skip


def simple(dice, in_loop):
    one, other, key, number = *dice.sample(DICTS, 2), dice.choice(KEYS), dice.randrange(1, 9)
    common = [
        f"{one}[{key}] = {number}", f"{one}[{key}] = n", f"{one}.update(z={number})", f"n = {number}", "n += 1",
        f"{one} = {other}", f"{one} = {{**{other}, {key}: {number}}}", f"{one} = dict({other}, y={number})",
        f"{one} |= {other}", f"{one}.setdefault({key}, {number})", f"{one}.pop({key}, None)", f"put({one}, n)",
        f"{one} = copy.deepcopy({other})", f"n = {one}.get({key}, {number})", f"cache.max_tokens = {number}",
        f"{one} = put_unless({other}, {number}, {condition(dice)})", f"held = [{one}]", f"held[0][{key}] = {number}",
    ]  # fmt: skip
    rare = [
        f"shuffle({one})", "fails()", "pytest.skip()", "return", f"{one} = {other} if {condition(dice)} else {{}}",
        f"later = lambda: put({one}, {number})", "later()", "shuffle(later)", f"held.append({one})",
        f"[put(it, {number}) for it in held]", f"any(put(it, {number}) or coin(0) for it in held)",
        f"(put({one}, {number}) for _ in held)", f"for_a_while({one}, {number})",
    ]  # fmt: skip
    return dice.choice(rare + ["break", "continue"] * in_loop if dice.random() < 0.2 else common)


def block(dice, depth, in_loop=False):
    lines = []
    for _ in range(dice.randrange(1, 4) if depth else dice.randrange(3, 7)):
        if depth == 2 or dice.random() < 0.7:
            lines.append(simple(dice, in_loop))
            continue
        heads = dice.choice([
            [f"if {condition(dice)}:"], [f"if {condition(dice)}:", "else:"],
            [f"if {condition(dice)}:", f"elif {condition(dice)}:"], ["for _ in range(2):"],
            ["for _ in range(coin(0) + 1):"], ["try:", "except OSError:"], ["try:", "finally:"],
            [f"with for_a_while({dice.choice(DICTS)}, 7) as c:"], ["with contextlib.suppress(OSError):"],
        ])  # fmt: skip
        for head in heads:
            lines += [head, *("    " + line for line in block(dice, depth + 1, in_loop or head.startswith("for")))]
    return lines


def function(seed):
    start = ['a, b, c, n = {"x": 1}, {"y": 2}, {}, 2', "cache, held, later = KvCacheConfig(), [a], dict"]
    end = ['LLM("m", max_batch_size=n, kv_cache_config=cache, model_kwargs={"a": a, "b": b, "c": c})']
    return f"def test_{seed}():\n" + "".join(f"    {line}\n" for line in start + block(random.Random(seed), 0) + end)


def outcomes(text):
    """Yield whether a function skips, and what it launches, for each way that the coins may fall."""
    for coins in itertools.product([False, True], repeat=3):
        launches = []

        def launch(_, kv_cache_config, launches=launches, **options):
            launches.append(copy.deepcopy({**options, "kv_cache_config": vars(kv_cache_config)}))

        def fails(coins=coins):
            if coins[2]:
                raise OSError

        names = {
            "coin": coins.__getitem__, "fails": fails, "shuffle": lambda it: it() if callable(it) else it.update(x=0),
            "LLM": launch, "KvCacheConfig": types.SimpleNamespace, "get_sm_version": lambda: 90,
            "pytest": pytest, "copy": copy, "contextlib": contextlib,
        }  # fmt: skip
        exec(HEADER[HEADER.index("def put") :] + text, names)  # noqa: S102
        try:
            names[text[len("def ") : text.index("(")]]()
        except pytest.skip.Exception:
            yield True, launches
        except OSError:
            pass
        else:
            yield False, launches


def compare(text, shown, counts):
    verdicts, _, launches = parse_show(shown)
    values = [value for launch in launches for value in leaves(launch["aggregated"]).values()]
    counts["launches_known"] += len(launches)
    counts["values_known"] += len(values) - values.count(UNKNOWN)
    for skips, recorded in outcomes(text):
        if not verdicts[0].startswith("runs, unless") and (verdicts[0] == "runs") == skips:
            yield f"it {'skips' if skips else 'runs'}, but tcc says `{verdicts[0]}`"
        for launch in launches if not skips else []:
            yield from differences(launch, {"sections": {"aggregated": recorded[0]}}) if recorded else ["no launch"]


def main(program, first, count):
    seeds = range(int(first), int(first) + int(count))
    counts, failed = {"launches_known": 0, "values_known": 0}, False
    with tempfile.TemporaryDirectory() as folder:
        module, lists = Path(folder, "defs/test_x.py"), Path(folder, "test_lists/test-db/l0_h100.yml")
        module.parent.mkdir()
        lists.parent.mkdir(parents=True)
        for seed in seeds:
            text, case = function(seed), f"test_x.py::test_{seed}"
            module.write_text(HEADER + text)
            lists.write_text(f"{LIST}  - {case}\n")
            shown = subprocess.run([program, "show", case], cwd=folder, capture_output=True, text=True, check=True)
            if found := dict.fromkeys(compare(text, shown.stdout, counts)):
                print(text, *found, "", sep="\n")
                failed = True
    print(json.dumps(counts))
    return int(failed)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
