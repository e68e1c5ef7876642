"""Brief, then the reader's questions, then angle, outline and points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sayonce.domain.figure import ArtDirection
from sayonce.domain.plan import Plan, body_words
from sayonce.errors import DeadEndError
from sayonce.llm.desk import Desk
from sayonce.llm.replies import read_list
from sayonce.llm.together import both
from sayonce.planning.allocation import allocate
from sayonce.planning.figures import direct_art, sketch_figures, with_figures
from sayonce.planning.outlines import Outliner
from sayonce.planning.search import Path, Tree, search
from sayonce.planning.voting import by_votes
from sayonce.settings import Effort


@dataclass(frozen=True)
class Breadth:
    samples: int
    """Angles, and outlines for each angle that is kept."""
    width: int
    """Angles kept."""
    votes: int
    point_samples: int
    questions: int = 6


BREADTH: dict[Effort, Breadth] = {
    "quick": Breadth(samples=2, width=1, votes=2, point_samples=1, questions=4),
    "standard": Breadth(samples=3, width=1, votes=3, point_samples=2),
    "thorough": Breadth(samples=5, width=2, votes=5, point_samples=3),
}


async def ask_questions(desk: Desk, breadth: Breadth) -> list[str]:
    return await desk.gateway.ask(
        "plan/questions",
        desk.system("planner"),
        desk.gateway.user("questions", count=breadth.questions),
        shape=desk.list_shape(breadth.questions, 20, temperature=0.6),
        read=read_list,
    )


async def make_plan(
    desk: Desk, breadth: Breadth, on_art: Callable[[ArtDirection], None] = lambda _: None
) -> Plan:
    """`on_art` hears of the cover's scene long before the plan is done."""
    # Alone, so that a wrong key or address costs one request.
    grounds = desk.grounds
    questions = grounds.dossier.questions if grounds else await ask_questions(desk, breadth)

    async def announced_art() -> ArtDirection:
        on_art(art := await direct_art(desk))
        return art

    (tree, outline), art = await both(_find_outline(desk, questions, breadth), announced_art())
    sections, sketches = await both(
        allocate(desk, tree, outline, breadth.point_samples),
        sketch_figures(desk, outline[-1].lines),
    )
    if not sections:
        raise DeadEndError("The model proposed no points. Write it anew, or use another model.")
    plan = Plan(
        angle=outline[0].lines[0],
        sections=tuple(sections),
        questions=tuple(questions),
        earlier=desk.earlier,
        art=art,
        tree=tuple(tree.thoughts),
    )
    return await with_figures(desk, plan.fitted_to(body_words(desk.brief.words)), sketches)


async def _find_outline(
    desk: Desk, questions: Sequence[str], breadth: Breadth
) -> tuple[Tree, Path]:
    """A search that finds nothing is widened, and the journal answers what it had asked."""
    for samples in (breadth.samples, 3 * breadth.samples):
        tree = Tree()
        if outline := await search(
            tree,
            (),
            depth=2,
            width=breadth.width,
            propose=Outliner(desk, questions, samples).propose,
            rank=partial(by_votes, desk, tree, breadth.votes),
        ):
            return tree, outline
    raise DeadEndError(
        "The model proposed no outline with two distinct sections. "
        "Give the brief more detail, or use another model."
    )
