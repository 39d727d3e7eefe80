"""The demo's people. All are invented."""

import unicodedata
from typing import NamedTuple

from grader.store.models import Role


class Person(NamedTuple):
    name: str

    @property
    def username(self) -> str:
        """Five letters of the surname and three of the first name."""
        words = unicodedata.normalize("NFKD", self.name.lower()).split()
        first, last = ("".join(filter(str.isalpha, word)) for word in (words[0], words[-1]))
        return last[:5] + first[:3]


HOSTS = {  # those whom the sign-in page offers
    Role.STUDENT: Person("Tereza Nováková"),
    Role.TA: Person("Ondřej Vlček"),
    Role.TEACHER: Person("Helena Marešová"),
}

_NAMES = """
    Adam Beneš, Amira Haddad, Anna Černá, Barbora Šťastná, Chen Wei, Daniel Král, David Růžička,
    Diego Muñoz, Eliška Dvořáková, Emre Yildiz, Filip Kučera, Hannah Müller, Ingrid Lindqvist,
    Jakub Svoboda, Jan Procházka, Jiří Němec, Karolína Veselá, Kateřina Horáková, Kwame Mensah,
    Ľubica Kováčová, Lucie Pokorná, Lukáš Marek, Marco Bianchi, Martin Pospíšil, Matěj Hájek,
    Minh Nguyễn, Natálie Jelínková, Oleksandr Shevchuk, Patrik Zeman, Petr Doležal, Priya Raman,
    Siobhán O'Brien, Sofia Petrova, Šimon Čermák, Štěpán Říha, Tomáš Fiala, Vojtěch Sedláček,
    Yuki Tanaka, Zuzana Žáková
"""
CLASSMATES = [Person(name.strip()) for name in _NAMES.split(",")]
