"""Write a folder of made-up regulations, by year, and true labels for a random part of them.

The sentences are model-written. python examples/regulations.py
"""

import random
from pathlib import Path

TOPICS = {
    "health": (
        ["A hospital", "Each clinic", "The pharmacy", "A nursing home", "The physician"],
        ["patient records", "each vaccine dose", "drug labels", "signs of infection"],
    ),
    "environment": (
        ["A landfill", "Each refinery", "The smelter", "A sewage plant", "The mine"],
        ["stack emissions", "hazardous waste", "discharges to wetlands", "groundwater samples"],
    ),
    "finance": (
        ["A bank", "Each broker", "The lender", "A credit union", "The insurer"],
        ["customer deposits", "each loan", "capital reserves", "trades in securities"],
    ),
}
MODALS = ["shall", "must", "is required to", "may", "should"]
VERBS = ["report", "inspect", "document", "review", "disclose"]

chance, gold = random.Random(0), ["id,label"]
for year in range(2019, 2025):
    Path(f"regulations/{year}").mkdir(parents=True, exist_ok=True)
    for number in range(100):
        (topic,) = chance.choices(list(TOPICS), [year - 2017, 4, 4])
        sentences = []
        for _ in range(chance.randint(1, 5)):
            subjects, objects = TOPICS[topic if chance.random() < 0.9 else chance.choice([*TOPICS])]
            sentences.append(" ".join(map(chance.choice, [subjects, MODALS, VERBS, objects])) + ".")
        Path(f"regulations/{year}/{number}.txt").write_text(" ".join(sentences))
        if chance.random() < 0.4:
            gold.append(f"{year}/{number}.txt,{topic}")
Path("checked.csv").write_text("\n".join(gold) + "\n")
