"""The widgets of `ecsphys.ui`. In reading order:

    theme.py       colours and sizes
    brush.py       boxes, and drawing in a panel's own units
    base.py        what every widget is, and labels and buttons
    values.py      toggles, sliders and choices
    entry.py       text fields and key bindings, which take the input for themselves
    layout.py      rows, columns, grids and scrolling lists
    navigation.py  keys as directions, and which widget lies in a direction
    panel.py       a panel's tick and picture
    stack.py       which of a scene's panels has the input
    dialogue.py    the box that shows a `Dialogue`
    robot.py       working a widget by its label

Widgets change only in ticks, and only from the input, so recordings replay them. Where they lie is
worked out afresh whenever it is needed, so drawing changes nothing.
"""
