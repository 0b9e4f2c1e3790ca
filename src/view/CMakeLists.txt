snug_layer(view LIBRARIES snug_lab)

file(GLOB page CONFIGURE_DEPENDS page/*)
snug_data(view ${page})
