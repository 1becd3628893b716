add_component(search formats model cpu gpu)
