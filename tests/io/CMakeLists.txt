find_package(JPEG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
tileproc_add_tests(JPEG::JPEG TIFF::TIFF ZLIB::ZLIB OpenMP::OpenMP_C)
