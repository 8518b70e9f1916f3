# P(segregated) over timing and separation, with its boundaries. The preset `stream` lists the settings.
include: [map]
