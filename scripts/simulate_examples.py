"""Write the simulated data of the examples."""

from pathlib import Path

import numpy as np
import pandas as pd

TEMPLATES = Path(__file__).parent.parent / "templates"


def bonds(rows: int = 600) -> pd.DataFrame:
    """From the multinomial logit of a university lecture, whose own data is not public."""
    random = np.random.default_rng(1)
    maturity = random.choice([2, 3, 4, 5, 7, 10, 15, 20, 30], rows, p=np.array([8, 14, 10, 22, 16, 18, 5, 3, 4]) / 100)
    good_rating = random.binomial(1, 0.55, rows)
    design = np.column_stack([np.ones(rows), np.log(maturity), good_rating])
    coefficients = np.array([[1.8417, -1.7201, 0.6414], [-0.7925, -1.0010, -0.5957], [0, 0, 0]])
    choice = (design @ coefficients.T + random.gumbel(size=(rows, 3))).argmax(axis=1)
    currency = np.choose(choice, ["Euro", random.choice(["Pound", "Swiss franc", "Yen"], rows), "US Dollar"])
    return pd.DataFrame({"Currency": currency, "Maturity": maturity, "GoodRating": good_rating})


def ratings(rows: int = 500) -> pd.DataFrame:
    """From an ordered logit with invented coefficients."""
    random = np.random.default_rng(2)
    assets = random.lognormal(7.5, 1.1, rows).round()
    debt = (assets * random.beta(4, 5, rows)).round()
    profit = (assets * random.normal(0.05, 0.05, rows)).round()
    sector = random.choice(["Industry", "Services", "Utilities"], rows, p=[0.45, 0.35, 0.2])
    index = 0.7 * np.log(assets) - 4 * debt / assets + 0.15 * 100 * profit / assets + 0.9 * (sector == "Utilities")
    grade = np.digitize(index + random.logistic(size=rows), [2.2, 3.8, 5.5, 7.0])
    figures = pd.DataFrame({"Assets": assets, "Debt": debt, "Profit": profit}).astype(int)
    return figures.assign(Sector=sector, Rating=np.array(["B", "BB", "BBB", "A", "AA"])[grade])


def loans(rows: int = 4000) -> pd.DataFrame:
    """From the published logit of charge-offs on debt to income."""
    random = np.random.default_rng(3)
    dti = (30 * random.beta(1.8, 2.2, rows)).round(2)
    charged_off = random.logistic(size=rows) < -2.0401 + 0.018047 * dti
    return pd.DataFrame({"loan_status": np.where(charged_off, "Charged Off", "Fully Paid"), "dti": dti})


if __name__ == "__main__":
    loans().to_csv(TEMPLATES / "debt-to-income" / "simulated_loans.csv", index=False, lineterminator="\n")
    bonds().to_csv(TEMPLATES / "bond-currency" / "simulated_bonds.csv", index=False, lineterminator="\n")
    ratings().to_csv(TEMPLATES / "credit-rating" / "simulated_firms.csv", index=False, lineterminator="\n")
