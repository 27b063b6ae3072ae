"""Teaches the writer to choose among a program's plans, and to read what a plan shows."""

from generated.generator.writer import forms

NUMBER_PARTS = {"number": "", "unit": ".hurt", "item": ".power", "card": ".rank"}


def teach(writer, routines, tags):
    """In the facts about a plan, `@` stands for the plan."""
    actions = [routine for routine in routines if routine.form == "action"]
    for action in actions:
        menu = f"every {'deed' if action.kind and writer.often(0.7) else 'action'} of {{same unit}}"
        facts = [f"(1 if @ is {action.name} else 0)", *["@.cost"] * ("deed" in menu)]
        for tag in tags:
            uses = [] if tag.on_things else [tag.name, writer.fill(tag.written, action.start)]
            facts += [f"(2 if @ has {use} else 0)" for use in uses]
        for name, sort, _ in action.parameters:
            if sort in NUMBER_PARTS:
                facts.append(f"(@.{name}{NUMBER_PARTS[sort]} if @ is {action.name} else 0)")
        fact = writer.one(*facts)
        by = writer.one("", f" by 1 + {fact.replace('@', 'option')}", " by {pure number}")
        sifted = f"[$plan in {menu} where {{|not }}$plan.is_cheap]" if "deed" in menu else menu
        choosing = [
            f"{{same unit}} may choose $plans from {sifted}{by}\nif $plans != none: do $plans",
            f"{{same unit}} may choose $plan from {menu}{by}\nif $plan != none: do $plan",
            f"{{same unit}} chooses {{order|up to 1}} $plans from {menu}{by}\n"
            "for $plan in first($plans, 1):\n    if can $plan: do $plan",
        ]
        total = f"sum(1 + {writer.one(*facts).replace('@', '$plan')} for $plan in {menu})"
        listing = [f"log = mod(log * 7 + {total}, 1009)", f'story = "{{ {menu} }}"']
        for sort in ["menu_line", *["invoke_line"] * bool(action.tag)]:
            writer.teach(sort, forms("menus", *choosing, weight=2), forms("menus", *listing))
