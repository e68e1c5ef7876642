"""Languages, held as BCP 47 tags and shown to models by name."""

from functools import lru_cache


@lru_cache
def language_tag(language: str) -> str:
    """The tag for a language given as "de", "German", "Deutsch" or "pt_BR"."""
    if language == "en":  # loading Babel's names would be a tenth of `sayonce list`
        return language
    from babel import Locale, UnknownLocaleError, localedata

    wanted = language.strip().casefold()
    english_names = Locale("en").languages
    for code, name in english_names.items():
        if wanted == name.casefold():
            return str(code).replace("_", "-")
    try:
        return str(Locale.parse(wanted.replace("-", "_"))).replace("_", "-")
    except (UnknownLocaleError, ValueError):
        pass
    for code in filter(localedata.exists, english_names):
        if wanted == (Locale.parse(code).display_name or "").casefold():
            return str(code).replace("_", "-")
    raise ValueError(f"{language!r} is not a known language; give a name or a tag, as in pt-BR")


def language_name(tag: str) -> str:
    from babel import Locale

    code = tag.replace("-", "_")
    return str(Locale("en").languages.get(code) or Locale.parse(code).english_name)


def is_english(tag: str) -> bool:
    return tag.partition("-")[0] == "en"
