"""The questions that can keep two fixtures from colliding. Detection and CCD ask the same ones."""

from ecsphys.bridge.contact_events import NEEDS_FILTER, WITH_POINTS, skip_contact
from ecsphys.collision.narrowphase.update import reject_manifold
from ecsphys.collision.pairwise import Manifold, ManifoldPoint, Penetration
from ecsphys.hooks.copies import select, still_exists
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.hooks.events import Contact, Overrides
from ecsphys.storage.contacts import PRE_SOLVE


def ask_pair(hooks: Dispatcher, row: int) -> None:
    """Ask the fixtures' filters and `filter_pair` about a contact, and keep the answer."""
    contacts, owners = hooks.state.contacts, hooks.store.fixtures.owners
    contact = contacts.rows[row]
    key, a, b = contact.key, owners[contact.fixtures[0]][0], owners[contact.fixtures[1]][0]
    contact.needs_filter = False
    allowed = (
        hooks.guarded(a.filter._allows, a, b) is not False
        and hooks.guarded(b.filter._allows, b, a) is not False
        and hooks.call("filter_pair", a, b)
    )
    if contacts.rows[row].key == key:
        contacts.rows[row].pair_rejected = not allowed


def filters_manifolds(hooks: Dispatcher) -> bool:
    return "filter_penetration" in hooks.calls or "filter_manifold" in hooks.calls


def manifold_allowed(hooks: Dispatcher, contact: Contact) -> bool:
    a, b, normal, gaps = contact.fixture_a, contact.fixture_b, contact.normal, contact.separations
    if not hooks.call("filter_penetration", a, b, Penetration(-min(gaps), normal)):
        return False
    if "filter_manifold" not in hooks.calls:
        return True
    points = tuple(map(ManifoldPoint, contact.points, gaps))
    return hooks.call("filter_manifold", a, b, Manifold(normal, points))


def ask_new_pairs(hooks: Dispatcher) -> None:
    for contact in select(hooks.store, NEEDS_FILTER):
        if still_exists(hooks.state, contact):
            ask_pair(hooks, contact._record.row)


def ask_manifolds(hooks: Dispatcher) -> None:
    state = hooks.state
    for contact in select(hooks.store, WITH_POINTS):
        rejected = still_exists(state, contact) and not manifold_allowed(hooks, contact)
        if rejected and still_exists(state, contact):
            reject_manifold(state, contact._record.row)


def solve_allowed(hooks: Dispatcher, contact: Contact) -> bool:
    """Run `pre_solve`. The overrides that it made are left in the contact."""
    contact._edits = edits = Overrides()
    edits.open = True
    allowed = "pre_solve" not in hooks.calls or hooks.call("pre_solve", contact)
    allowed &= hooks.listeners.notify((contact,), hooks.errors)
    edits.open = False
    return allowed and not edits.get("sensor", False)


def ask_before_solving(hooks: Dispatcher, asked: list[Contact]) -> None:
    """Run `pre_solve` for the solvable contacts that are not yet in `asked`, and add them to it."""
    state, total = hooks.state, hooks.state.contact_count
    contacts = select(hooks.store, PRE_SOLVE)
    if asked:
        keys = {contact._record.key for contact in asked}
        contacts = [contact for contact in contacts if contact._record.key not in keys]
    asked += contacts
    for contact in contacts:
        # Listeners can end contacts, but not make any.
        if state.contact_count != total and not still_exists(state, contact):
            continue
        allowed = solve_allowed(hooks, contact)
        if (allowed and not contact._edits) or not still_exists(state, contact):
            continue
        if allowed:
            row = state.contacts.rows[contact._record.row]
            manifold, row.overridden = row.manifold, True
            manifold.friction, manifold.restitution = contact.friction, contact.restitution
            manifold.tangent_speed = contact.tangent_speed
        else:
            skip_contact(state, contact._record.row)
