include(gpu)

add_component(gpu fit model formats ${CMAKE_DL_LIBS})
embed_gpu_images(gpu)
