"""The optimisation loop that every model shares: on a CPU, a GPU, or under `accelerate launch`."""

import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import Accelerator

from model_export.training.precision import training_dtype
from model_export.training.recipe import Recipe
from model_export.training.run import Run, load_checkpoint, save_checkpoint

Batch = TypeVar("Batch")

_WARM_UP = 1 / 20
_REPORTS = 50
_SECONDS_BETWEEN_CHECKPOINTS = 180


class _Objective(torch.nn.Module):
    """A model and its loss as one module, since processes share gradients only through one."""

    def __init__(self, model: torch.nn.Module, loss_of: Callable[[Any], torch.Tensor]) -> None:
        super().__init__()
        self.model, self.forward = model, loss_of


def train(
    model: torch.nn.Module,
    batches: Callable[[int], Iterable[Batch]],
    loss_of: Callable[[Batch], torch.Tensor],
    recipe: Recipe,
    output: Path,
    *,
    half_precision: bool = True,
    fresh: torch.nn.Module | None = None,
    on_checkpoint: Callable[[Run], None] = lambda run: None,
) -> Run:
    """Train a model's trainable parameters. Of several processes, only the first returns.

    Args:
        model: The model.
        batches: Given a seed, yields batches without end.
        loss_of: Runs the model on one.
        recipe: How long and how fast.
        output: The folder for the plot of the loss, and for the checkpoint from which the same
            command goes on if it is interrupted.
        half_precision: Whether to compute in bfloat16, where the hardware has it.
        fresh: A part of the model that has learned nothing yet, and so learns much faster.
        on_checkpoint: May write the weights as they are so far.
    """
    accelerator = Accelerator(cpu=not torch.cuda.is_available())
    device = accelerator.device
    half_precision &= training_dtype() == torch.bfloat16
    model.to(device).train()
    parameters = [each for each in model.parameters() if each.requires_grad]
    new = set(fresh.parameters()) if fresh else set()
    groups: list[dict[str, Any]] = [
        {"params": [each for each in parameters if each not in new], "rate_factor": 1},
        {"params": [each for each in parameters if each in new], "rate_factor": 50},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    output.mkdir(parents=True, exist_ok=True)
    checkpoint = output / "checkpoint.pt"
    run = load_checkpoint(checkpoint, asdict(recipe), parameters, optimizer)
    run.processes = accelerator.num_processes
    objective = accelerator.prepare_model(_Objective(model, loss_of))

    clock = time.thread_time if device.type == "cpu" else time.monotonic
    then = saved = clock()
    recent = []
    seed = recipe.seed + 1_000_003 * (accelerator.process_index + 1009 * run.steps)
    for batch in batches(seed):
        done = run.share_of(recipe)
        for group in optimizer.param_groups:
            rate = min(max(done / _WARM_UP, 0.02), 1 - done) * recipe.learning_rate
            group["lr"] = rate * group["rate_factor"]
        with torch.autocast(device.type, torch.bfloat16, half_precision):
            loss = objective(batch)
        accelerator.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()

        # The processes agree on the time, so that they all stop at the same step.
        now = clock()
        figures, then = torch.tensor([loss.item(), now - then], device=device), now
        mean_loss, seconds = accelerator.reduce(figures, "mean").tolist()
        recent.append(mean_loss)
        run.steps += 1
        run.minutes += seconds / 60
        if int(run.share_of(recipe) * _REPORTS) > int(done * _REPORTS):
            run.loss.append((run.steps, round(sum(recent) / len(recent), 4)))
            recent.clear()
            accelerator.print(run.progress(recipe), flush=True)
        if run.share_of(recipe) >= 1:
            break
        if accelerator.is_main_process and then - saved > _SECONDS_BETWEEN_CHECKPOINTS:
            save_checkpoint(checkpoint, asdict(recipe), run, parameters, optimizer)
            run.plot(output / "loss.png")
            on_checkpoint(run)
            saved = then

    is_first = accelerator.is_main_process
    # If the wrapper outlived the group of processes, it would end that group while holding the
    # GIL, which the group's own threads may be waiting for.
    del objective, loss
    accelerator.free_memory()
    accelerator.end_training()
    if not is_first:
        raise SystemExit(0)
    run.plot(output / "loss.png")
    checkpoint.unlink(missing_ok=True)
    model.cpu().eval()
    return run
