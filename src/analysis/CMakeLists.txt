add_component(analysis formats)
