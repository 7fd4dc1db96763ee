"""The optimisation loop that the networks share: schedule, progress and checkpoints."""

import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TypeVar

import cv2
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ocrmem.cores import core_count
from ocrmem.files import replacing
from ocrmem.progress import progress, say
from ocrmem.training.muon import Muon

Batch = TypeVar("Batch")
CHECKPOINT_SECONDS = 20
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@cache
def _has_bfloat16() -> bool:
    """It doubles the speed where the hardware has it, and is far slower elsewhere."""
    if DEVICE.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=_has_bfloat16())


class _Stream(IterableDataset[Batch]):
    def __init__(self, make: Callable[[random.Random], Iterator[Batch]], seed: str) -> None:
        self.make, self.seed = make, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return self.make(random.Random(f"{self.seed} {worker.id if worker else 0}"))


def made_ahead(make: Callable[[random.Random], Iterator[Batch]], seed: str) -> Iterator[Batch]:
    """The batches of `make`, from other processes where the system can fork them."""
    workers = max(core_count() // 2, 1) if sys.platform == "linux" else 0
    context = "fork" if workers else None
    return iter(
        DataLoader(
            _Stream(make, seed),
            batch_size=None,
            num_workers=workers,
            collate_fn=lambda batch: batch,
            worker_init_fn=_keep_to_one_thread,
            multiprocessing_context=context,
        )
    )


def _keep_to_one_thread(_worker: int) -> None:
    cv2.setNumThreads(0)
    threadpool_limits(1)


def fit(
    network: nn.Module,
    batches_from: Callable[[int], Iterable[Batch]],
    loss_of: Callable[[Batch, float], Tensor],
    steps: int,
    checkpoint: Path,
    rate: float,
    decay: float,
) -> None:
    """Train in place, going on from `checkpoint` if it exists.

    `batches_from(step)` yields the batches from that step on, and `loss_of(batch, done)` is told
    the share of the run that is done.
    """
    network.to(DEVICE, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    kernels = [p for p in network.parameters() if p.ndim == 4 and p.shape[1] > 1]
    others = [p for p in network.parameters() if not any(p is kernel for kernel in kernels)]
    optimisers: list[torch.optim.Optimizer] = [
        Muon(kernels, rate, decay, torch.bfloat16 if _has_bfloat16() else torch.float32),
        torch.optim.AdamW(others, rate, weight_decay=0.01, fused=True),
    ]
    parts: list[nn.Module | torch.optim.Optimizer] = [network, *optimisers]
    first = 0
    if checkpoint.exists():
        first, states = torch.load(checkpoint, DEVICE, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
        say(f"Going on from step {first:,} of {steps:,} for the {checkpoint.stem}.")

    saved, mean_loss = time.monotonic(), None
    with progress(f"training {checkpoint.stem}", steps, log=True) as report:
        for step, batch in zip(range(first, steps), batches_from(first), strict=False):
            done = step / steps
            loss = loss_of(batch, done)
            network.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 50, 1 - done)
                optimiser.step()
            mean_loss = loss.item() if mean_loss is None else 0.99 * mean_loss + 0.01 * loss.item()
            report(step + 1, f"loss {mean_loss:.3f}")
            if step + 1 == steps or time.monotonic() - saved > CHECKPOINT_SECONDS:
                with replacing(checkpoint) as scratch:
                    torch.save((step + 1, [part.state_dict() for part in parts]), scratch)
                saved = time.monotonic()
    network.cpu().eval()
