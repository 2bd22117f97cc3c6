"""The list of recipes, or the settings of one."""

from nlitool.report.table import Table
from nlitool.systems.recipes.loading import RecipeList, dotted


def recipe_list_tables(result: RecipeList) -> list[Table]:
    if len(result.recipes) > 1:
        rows = [[recipe.name, recipe.hash, recipe.description] for recipe in result.recipes]
        return [Table("Recipes", ["Name", "Hash", "What it is"], rows)]
    [recipe] = result.recipes
    rows = [[key, str(value)] for key, value in dotted(recipe.settings()).items()]
    title = f"{recipe.name}#{recipe.hash}"
    return [Table(title, ["Setting", "Value"], rows, [recipe.description])]
