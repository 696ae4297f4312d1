"""Write a synthetic telephone campaign beside this script. No real person is in it.

campaign.csv has past calls: whether each client bought, and two models' scores.
prospects.csv has clients who are yet to be called, with the newer model's score.
outcomes.csv has the same clients a month later, with whether each one bought.
llamadas.xlsx, nuevos.xlsx and resultados.xlsx are the same three, as a Spanish analyst keeps them.
"""

import csv
from pathlib import Path

import numpy as np
import xlsxwriter

REGIONS = ("north", "south", "east", "west", "islands")
REGION_SHARES = (0.3, 0.25, 0.2, 0.15, 0.1)


def clients(rows, generator):
    region = generator.choice(REGIONS, rows, p=REGION_SHARES)
    # The models know little about the islands, so they do worse there.
    signal = np.where(region == "islands", 0.45, 1.0)
    known_to_both, known_to_new = generator.normal(size=(2, rows)) * signal
    old = 1 / (1 + np.exp(2.55 - 1.25 * known_to_both))
    new = 1 / (1 + np.exp(2.8 - 1.35 * known_to_both - 0.8 * known_to_new))
    bought = np.where(generator.random(rows) < new, "yes", "no")
    return region, bought, old.round(4), new.round(4)


def write(name, columns):
    with open(Path(__file__).with_name(name), "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def write_workbook(name, columns):
    with xlsxwriter.Workbook(Path(__file__).with_name(name)) as book:
        sheet = book.add_worksheet("Clientes")
        for place, (heading, values) in enumerate(columns.items()):
            sheet.write_column(0, place, [heading, *values])


def spanish_clients(numbers, generator):
    _, bought, _, score = clients(len(numbers), generator)
    return {
        "cliente": [f"{number:06}" for number in numbers],
        "compró": np.where(bought == "yes", "sí", "no").tolist(),
        "probabilidad": score.tolist(),
        "margen": generator.lognormal(3.8, 0.8, len(numbers)).round(2).tolist(),
    }


def main():
    generator = np.random.default_rng(0)
    region, bought, old, new = clients(20_000, generator)
    past = {"region": region, "truth": bought, "old_model": old, "score": new}
    write("campaign.csv", {"client": range(1, 20_001), **past})
    region, bought, _, new = clients(5_000, generator)
    prospects = {"client": range(20_001, 25_001), "region": region, "score": new}
    write("prospects.csv", prospects)
    write("outcomes.csv", {**prospects, "truth": bought})
    write_workbook("llamadas.xlsx", spanish_clients(range(1, 2_001), generator))
    uncalled = spanish_clients(range(2_001, 3_001), generator)
    write_workbook("resultados.xlsx", uncalled)
    del uncalled["compró"]
    write_workbook("nuevos.xlsx", uncalled)


if __name__ == "__main__":
    main()
