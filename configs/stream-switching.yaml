# How long each percept lasts in one long sequence. The preset `stream` lists the settings.
include: [switching]
