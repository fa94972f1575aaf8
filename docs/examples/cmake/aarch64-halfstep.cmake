# A toolchain file for bare-metal AArch64 with picolibc, whose programs run on halfstep.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_C_FLAGS_INIT "-march=armv8.2-a+fp16 -fno-pie --specs=picolibc.specs")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -no-pie --oslib=semihost --crt0=semihost")

# The limit ends a test that would never finish, at the same instruction on every machine.
find_program(HALFSTEP halfstep REQUIRED)
set(CMAKE_CROSSCOMPILING_EMULATOR ${HALFSTEP} --max-insns 10G)
