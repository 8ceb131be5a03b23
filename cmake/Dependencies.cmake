find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

function(link_packages target)
  add_library(${target} INTERFACE)
  foreach(package IN LISTS ARGN)
    pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
    target_link_libraries(${target} INTERFACE PkgConfig::${package})
  endforeach()
endfunction()

link_packages(core_dependencies json-c libxml-2.0 libarchive libdeflate liblzf libseccomp zlib)
link_packages(engine_dependencies libmicrohttpd libpcre2-8)
# cairo is loaded when a picture needs it, so only its headers count here.
pkg_check_modules(cairo REQUIRED QUIET cairo)
target_include_directories(engine_dependencies SYSTEM INTERFACE ${cairo_INCLUDE_DIRS})
target_link_libraries(engine_dependencies INTERFACE ${CMAKE_DL_LIBS})
target_link_libraries(core_dependencies INTERFACE Threads::Threads m)

# Programs link libhdf5 statically where they can: the shared one loads 35 libraries at each start.
pkg_check_modules(hdf5 REQUIRED QUIET IMPORTED_TARGET hdf5)
target_include_directories(core_dependencies SYSTEM INTERFACE ${hdf5_INCLUDE_DIRS})
find_library(HDF5_HL_SHARED hdf5_hl HINTS ${hdf5_LIBRARY_DIRS} REQUIRED)
find_library(HDF5_STATIC libhdf5.a HINTS ${hdf5_LIBRARY_DIRS})
find_library(HDF5_HL_STATIC libhdf5_hl.a HINTS ${hdf5_LIBRARY_DIRS})
find_library(SZIP sz)
add_library(hdf5_for_programs INTERFACE)
if(HDF5_STATIC AND HDF5_HL_STATIC AND SZIP)
  target_link_libraries(hdf5_for_programs INTERFACE ${HDF5_HL_STATIC} ${HDF5_STATIC} ${SZIP} z m
                        ${CMAKE_DL_LIBS})
else()
  target_link_libraries(hdf5_for_programs INTERFACE ${HDF5_HL_SHARED} PkgConfig::hdf5)
endif()
