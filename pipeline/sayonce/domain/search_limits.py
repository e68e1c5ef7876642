"""The lengths that search engines and their readers do best with, after Yoast's checks."""

TITLE_CHARACTERS = range(1, 66)
DESCRIPTION_CHARACTERS = range(121, 157)
PARAGRAPH_WORDS = 150
WORDS_UNDER_HEADING = 350
KEYWORD_DENSITY = 0.03
