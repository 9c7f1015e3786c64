"""Text, from a string to quads. Only the last step needs the atlas, and none needs a display.

fonts: which fonts a game uses, and the warning for a character that none has.
faces: one font at one weight, read by HarfBuzz.
shaping: a word's characters become placed glyphs.
direction: the order of right-to-left words.
layout: words become lines.
fields: a glyph's outline becomes a distance field.
typesetter: glyphs become quads.
"""
