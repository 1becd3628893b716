add_component(fit model)
