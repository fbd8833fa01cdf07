find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
tileproc_add_tests(TIFF::TIFF ZLIB::ZLIB)
