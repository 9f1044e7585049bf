"""What a notebook or a step can ask of a study, and the line that tells a user how to supply it."""

HOW_TO_ADD = {
    "judgements": 'ratings, choices, sorts or arrangements (such as ratings = "ratings.csv")',
    "ratings": 'similarity ratings (ratings = "ratings.csv")',
    "choices": 'choices, as the study\'s judgements or as a variant (choices = "trials.csv")',
    "raters": "the judgements of several raters, told apart by a rater column or by one file each",
    "groups": 'a group column beside the judgements, or a table of raters and their groups (raters = "raters.csv")',
    "categories": 'a table of items with a category column (items = "items.csv")',
    "features": 'a table with one column per rated feature (features = "features.csv")',
    "angles": "a feature that comes round again, with its full turn (circular = { hue = 360 })",
    "predictors": 'a model of your own, under [predictors] (CIELAB = "lab.csv")',
    "images": 'a folder with one picture per item (images = "images")',
    "variants": "[[variants]] to study.toml",
    "documents": 'texts or term counts (documents = "texts")',
}
