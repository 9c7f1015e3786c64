"""The paths that the stages take when a plugin's algorithm or batch hook is in use.

Plugin code may raise, return nonsense or edit the world. So each path copies out what the plugin
needs, checks what comes back, and applies it only to what is still as it was. The built-in
algorithm covers the rest, and any error comes out of `step()` when the step is done.
"""
