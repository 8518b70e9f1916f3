# P(segregated) tone by tone. The preset `stream` lists the settings.
include: [buildup]
