add_component(analysis formats search)
