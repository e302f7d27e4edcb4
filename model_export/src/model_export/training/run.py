"""How far a training run has come, and the checkpoint that it resumes from."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from matplotlib.figure import Figure

from defscribe.errors import DefscribeError
from model_export.training.recipe import Recipe


@dataclass
class Run:
    """The updates and minutes so far, and the mean loss up to some of the steps."""

    steps: int = 0
    minutes: float = 0
    processes: int = 1
    loss: list[tuple[int, float]] = field(default_factory=list)

    def share_of(self, recipe: Recipe) -> float:
        """Return how much of a recipe is done."""
        return min(
            1, self.minutes / recipe.minutes if recipe.minutes else self.steps / recipe.steps
        )

    def progress(self, recipe: Recipe) -> str:
        """Return a line for the person who waits."""
        done = self.share_of(recipe)
        return (
            f"{done:4.0%}  step {self.steps}  loss {self.loss[-1][1]:.4f}  "
            f"{self.minutes:.1f} min, {self.minutes / done - self.minutes:.1f} to go"
        )

    def facts(self) -> dict[str, Any]:
        """Return what is kept in training.json."""
        return asdict(self) | {"minutes": round(self.minutes, 1)}

    def plot(self, path: Path) -> None:
        """Draw the loss."""
        figure = Figure((6, 3.5), layout="constrained")
        axes = figure.subplots(subplot_kw={"xlabel": "step", "ylabel": "training loss"})
        axes.plot([step for step, _ in self.loss], [loss for _, loss in self.loss])
        figure.savefig(path)


def save_checkpoint(
    path: Path,
    recipe: dict[str, Any],
    run: Run,
    parameters: list[torch.nn.Parameter],
    optimizer: torch.optim.Optimizer,
) -> None:
    """Write all that is needed to go on, whole or not at all."""
    state = {"recipe": recipe, "run": asdict(run), "optimizer": optimizer.state_dict()}
    torch.save(state | {"parameters": parameters}, partial := path.with_suffix(".partial"))
    partial.replace(path)


def load_checkpoint(
    path: Path,
    recipe: dict[str, Any],
    parameters: list[torch.nn.Parameter],
    optimizer: torch.optim.Optimizer,
) -> Run:
    """Restore the parameters and the optimiser from a checkpoint, if there is one.

    Raises:
        DefscribeError: If it was written for another recipe or model.
    """
    if not path.is_file():
        return Run()
    state = torch.load(path, "cpu", weights_only=True)
    shapes = [[each.shape for each in some] for some in (parameters, state["parameters"])]
    if state["recipe"] != recipe or shapes[0] != shapes[1]:
        raise DefscribeError(
            f"{path} is from a run with other settings ({state['recipe']}); "
            "give those to go on with it, or delete it"
        )
    for parameter, saved in zip(parameters, state["parameters"], strict=True):
        parameter.data.copy_(saved)
    optimizer.load_state_dict(state["optimizer"])
    print(f"going on from step {state['run']['steps']}", flush=True)
    return Run(**state["run"])
