"""What players see. Its lines are any pure expressions, so some of them fail in play."""

from generated.generator.writer import indented

OF_A_ROUTINE = [
    'story = "It is { who }." when {flag}',
    "hits = {unit}",
    "harms = {unit}\namount = {number}",
    "roller = {unit} when not again",
]
OF_AN_ACTION = ['name = "Go" when {flag}', "target = {unit}", "main = {flag}", 'cost = "{ plan }"']


def declarations(writer, scope, planned):
    def display(head, scope, *lines):
        return indented(f"display{head}", [writer.fill(line, scope.pure()) for line in lines])

    sheet = "side = {number}", "out = {flag}", '"Hurt" = {number} when {flag}', '"Hurt" = this.hurt'
    found = [
        display("", scope, '"Log" = log', '"Sum" = {number} when {flag}'),
        display(" of unit", scope.seeing("unit", "this"), *sheet),
    ]
    for routine in (each for each in planned if each.form in ("action", "procedure") and not each.tag):
        lines = OF_A_ROUTINE + OF_AN_ACTION * (routine.form == "action")
        found.append(display(f" of {routine.name}", routine.start, *writer.random.sample(lines, 3)))
        for name in dict.fromkeys(routine.choices):
            found.append(display(f" of {routine.name}.{name}", routine.start, "routine = {flag}"))
    return found
