"""The questions that can keep two fixtures from colliding. Detection and CCD ask the same ones."""

from typing import Any

from ecsphys.collision.pairwise import Manifold, ManifoldPoint, Penetration
from ecsphys.hooks.events import Contact
from ecsphys.storage.contacts import PRE_SOLVE
from ecsphys.systems.context import StepContext


def ask_pair(context: StepContext, row: int) -> None:
    """Ask the fixtures' filters and `filter_pair` about a contact, and keep the answer."""
    contacts, owners = context.state.contacts, context.store.fixtures.owners
    contact = contacts.rows[row]
    key, a, b = contact.key, owners[contact.fixtures[0]][0], owners[contact.fixtures[1]][0]
    contact.needs_filter = False
    allowed = (
        context.guarded(a.filter._allows, a, b) is not False
        and context.guarded(b.filter._allows, b, a) is not False
        and context.call("filter_pair", a, b)
    )
    if contacts.rows[row].key == key:
        contacts.rows[row].pair_rejected = not allowed


def filters_manifolds(context: StepContext) -> bool:
    return "filter_penetration" in context.hooks or "filter_manifold" in context.hooks


def manifold_allowed(context: StepContext, contact: Contact) -> bool:
    a, b, normal, gaps = contact.fixture_a, contact.fixture_b, contact.normal, contact.separations
    if not context.call("filter_penetration", a, b, Penetration(-min(gaps), normal)):
        return False
    if "filter_manifold" not in context.hooks:
        return True
    points = tuple(map(ManifoldPoint, contact.points, gaps))
    return context.call("filter_manifold", a, b, Manifold(normal, points))


def solve_allowed(context: StepContext, contact: Contact) -> bool:
    """Run `pre_solve`. The overrides that it made are left in the contact."""
    edits: dict[str, Any] = {}
    contact._edits = edits
    allowed = "pre_solve" not in context.hooks or context.call("pre_solve", contact)
    allowed &= context.listeners.notify(PRE_SOLVE, contact, context.errors)
    sensor = edits.get("sensor", False)
    edits["closed"] = True
    return allowed and not sensor
