"""Reading other memory tools. Each module has `default_path` and `read`, and changes nothing."""
