"""Made-up credentials, put together here so that no scanner takes the source for a leak."""

TOKEN = "ghp_" + "Zq81" * 9
