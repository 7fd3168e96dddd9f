"""Compares the outcomes of kernels, and says who is wrong."""

import struct
from dataclasses import dataclass
from enum import Enum

import launch
from sides import Outcome, Refusal, Sides
from tree import Kernel


class Verdict(Enum):
    AGREE = "agree"
    WE_ARE_WRONG = "we are wrong"
    NVCC_IS_WRONG = "nvcc is wrong"
    UNDECIDED = "undecided"
    NOT_TRANSLATED = "failed to translate"


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    detail: str = ""


def describe(outcomes: dict[str, Outcome]) -> str:
    """Each side's error, and the first word on which the others differ."""
    parts = [f"{side}: {text}" for side, text in outcomes.items() if isinstance(text, str)]
    ran = {side: data for side, data in outcomes.items() if isinstance(data, bytes)}
    columns = zip(*(struct.iter_unpack("Q", data) for data in ran.values()), strict=True)
    for index, words in enumerate(columns):
        if len(set(words)) > 1:
            values = ", ".join(f"{side} {w:#x}" for side, (w,) in zip(ran, words, strict=True))
            return "; ".join([*parts, f"{launch.describe_word(index)}: {values}"])
    return "; ".join(parts)


def decide(ours: Outcome, host: Outcome, nvcc: Outcome | None = None) -> Result:
    """Without nvcc, the host's word is final. With it, two of the three must agree."""
    if isinstance(nvcc, Refusal) or not isinstance(host, bytes):
        verdict = Verdict.UNDECIDED
    elif isinstance(ours, Refusal):
        verdict = Verdict.NOT_TRANSLATED
    elif ours == host:
        verdict = Verdict.AGREE if nvcc in [None, host] else Verdict.NVCC_IS_WRONG
    else:
        verdict = Verdict.WE_ARE_WRONG if nvcc in [None, host] else Verdict.UNDECIDED
    if verdict == Verdict.AGREE:
        return Result(verdict)
    outcomes = {"ours": ours, "nvcc": nvcc, "host": host}
    return Result(verdict, describe({s: o for s, o in outcomes.items() if o is not None}))


def judge_on_cpu(sides: Sides, kernels: list[Kernel]) -> list[Result]:
    return list(map(decide, sides.emulator(kernels), sides.referee(kernels)))


def judge_on_gpu(sides: Sides, kernels: list[Kernel]) -> list[Result]:
    ours, nvcc = sides.ours(kernels), sides.nvcc(kernels)
    results = [Result(Verdict.AGREE)] * len(kernels)
    disputed = [i for i, o in enumerate(ours) if not isinstance(o, bytes) or o != nvcc[i]]
    if disputed:
        for i, host in zip(disputed, sides.referee([kernels[i] for i in disputed]), strict=True):
            results[i] = decide(ours[i], host, nvcc[i])
    return results
