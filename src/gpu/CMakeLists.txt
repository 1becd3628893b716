include(gpu)

add_component(gpu $<TARGET_NAME_IF_EXISTS:model> formats ${CMAKE_DL_LIBS})
embed_gpu_images(gpu)
