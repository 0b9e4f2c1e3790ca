snug_layer(view LIBRARIES snug_lab snug_profile)

file(GLOB page CONFIGURE_DEPENDS page/*)
snug_data(view ${page})
