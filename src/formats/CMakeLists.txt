add_component(formats)
