add_component(search formats $<TARGET_NAME_IF_EXISTS:model> $<TARGET_NAME_IF_EXISTS:cpu> $<TARGET_NAME_IF_EXISTS:gpu>)
