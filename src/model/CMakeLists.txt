add_component(model formats)
