"""What the columns of a class list are called, as `tables.heading` spells them. Of each list, the first counts."""

FIRST_NAMES = ("first name", "firstname", "given name", "forename")
LAST_NAMES = ("last name", "lastname", "surname", "family name")
TEAMS = ("team", "team name", "teamname", "équipe", "equipo", "equipe", "squadra")
GROUPS = (*TEAMS, "group", "group name", "gruppe", "groupe", "grupo", "gruppo", "groep")  # or tutorial groups
BOTS = [(name,) for name in ("bot", "bot name", *TEAMS)]
NAMES = [
    ("name", "surname"),
    *(("vorname", last) for last in ("nachname", "familienname", "name")),
    *(("prénom", last) for last in ("nom de famille", "nom")),
    *(("nombre", last) for last in ("apellido(s)", "apellidos", "apellido")),
    *(("nome", last) for last in ("cognome", "sobrenome", "apelido")),
    ("voornaam", "achternaam"),
    *((name,) for name in ("name", "full name", "student name")),
    *((first, last) for first in FIRST_NAMES for last in LAST_NAMES),
    *((name,) for name in ("vollständiger name", "nom complet", "nombre completo", "nome completo", "volledige naam")),
    *((name,) for name in ("student", "names", "students", "username", "user name", "login")),
    ("identifier",),  # Moodle's worksheet has no more, when it is marked blind
]
IDS = [
    *("id", "identifier", "identifiant", "identificador", "identificativo", "student id", "studentid", "id number"),
    *("student number", "student no", "user id", "sid", "sis user id", "orgdefinedid", "matriculation number"),
    *("id nummer", "matrikelnummer", "numéro d'identification", "número de id", "codice identificativo"),
    *("username", "user name", "login", "sis login id", "email", "e mail", "email address"),
]
PERSONAL = {*IDS, *(name for choice in (*BOTS, *NAMES) for name in choice)}
# Of Moodle's grading worksheet.
GRADES = ("grade", "bewertung", "note", "calificación", "valutazione", "nota", "cijfer")
MAXIMUM_GRADES = ("maximum grade", "bestwertung", "note maximale", "calificación máxima", "voto massimo", "nota máxima")
