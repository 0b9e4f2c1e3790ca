//! Compiles the region heap, and on 64-bit Linux the drop-in, with the target's C compiler.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The drop-in's functions that the crate calls. It sees each with `snug_rust_` in front.
const MALLOC_CALLS: [&str; 8] = [
    "malloc",
    "calloc",
    "realloc",
    "free",
    "aligned_alloc",
    "malloc_trim",
    "snug_malloc_get_stats",
    "snug_malloc_set_limit",
];

fn cargo(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo has not set {name}"))
}

fn is_cross() -> bool {
    cargo("TARGET") != cargo("HOST")
}

/// A variable such as CC, under the names that other crates with C code read too.
fn setting(name: &str) -> Option<String> {
    let target = cargo("TARGET");
    let names = [
        format!("{name}_{target}"),
        format!("{name}_{}", target.replace('-', "_")),
        format!("{}_{name}", if is_cross() { "TARGET" } else { "HOST" }),
        name.to_string(),
    ];
    names.iter().find_map(|each| {
        println!("cargo:rerun-if-env-changed={each}");
        env::var(each).ok().filter(|value| !value.trim().is_empty())
    })
}

/// The program that a variable names, with any arguments that follow it there.
fn tool(name: &str, usual: &str) -> Command {
    let line = setting(name).unwrap_or_else(|| usual.to_string());
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().expect("the line is not empty"));
    command.args(words);
    command
}

fn run(command: &mut Command) {
    let problem = match command.status() {
        Ok(status) if status.success() => return,
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    panic!("{command:?}: {problem}\nCC, CFLAGS, AR and OBJCOPY choose the tools for the target.");
}

fn compile(source: &Path, object: &Path, options: &[&str]) {
    let usual = match is_cross() {
        true => format!("clang --target={}", cargo("TARGET")),
        false => "cc".to_string(),
    };
    let mut command = tool("CC", &usual);
    command
        .args(["-std=gnu11", "-Iinclude", "-I."])
        .args(options);
    if cargo("CARGO_CFG_TARGET_OS") != "none" && env::var("CARGO_CFG_UNIX").is_ok() {
        command.arg("-fPIC");
    }
    command.args(setting("CFLAGS").unwrap_or_default().split_whitespace());
    run(command
        .args(["-fno-lto", "-c", "-o"])
        .args([object, source]));
}

fn link(name: &str, objects: &[PathBuf], out: &Path) {
    let archive = out.join(format!("lib{name}.a"));
    fs::remove_file(&archive).ok();
    run(tool("AR", "ar").arg("crs").arg(archive).args(objects));
    println!("cargo:rustc-link-lib=static={name}");
}

fn build_heap(out: &Path) {
    let mut sources = vec![PathBuf::from("rust/heap.c")];
    for folder in ["src/heap", "src/heap/default"] {
        let files = fs::read_dir(folder).expect("snug's sources are in the package");
        sources.extend(files.map(|file| file.expect("the folder can be read").path()));
    }
    sources.retain(|source| source.extension() == Some("c".as_ref()));
    sources.sort();
    // On a 32-bit target, -Os chooses the small build.
    let is_bare = cargo("CARGO_CFG_TARGET_OS") == "none";
    let level = if is_bare { "-Os" } else { "-O2" };
    let options = [
        level,
        "-ffreestanding",
        "-ffunction-sections",
        "-fdata-sections",
    ];
    let mut objects = Vec::new();
    for (number, source) in sources.iter().enumerate() {
        objects.push(out.join(format!("heap{number}.o")));
        compile(source, &objects[number], &options);
    }
    link("snug_rust_heap", &objects, out);
}

/// The drop-in as one file, made of the sources that CMake lists.
fn malloc_source() -> String {
    let script = fs::read_to_string("src/malloc/CMakeLists.txt").expect("it is in the package");
    let (_, rest) = script
        .split_once("set(sources")
        .expect("it lists the sources");
    let listed = rest
        .split_whitespace()
        .take_while(|word| word.contains(".c"));
    ["../os/syscall.c", "../os/memory.c", "../../rust/malloc.c"]
        .into_iter()
        .chain(listed)
        .map(|file| format!("#include \"src/malloc/{}\"\n", file.trim_end_matches(')')))
        .collect()
}

fn build_malloc(out: &Path) {
    let (source, object) = (out.join("malloc.c"), out.join("malloc.o"));
    fs::write(&source, malloc_source()).expect("OUT_DIR can be written");
    // src/malloc/CMakeLists.txt gives the reasons for these options, and for the section's name.
    let options = "-O3 -D_GNU_SOURCE -fvisibility=hidden -fno-builtin -fno-plt -funwind-tables \
                   -fsemantic-interposition -falign-functions=64 -fno-function-sections";
    compile(&source, &object, &Vec::from_iter(options.split(' ')));

    // The C library keeps its own malloc. Otherwise a Rust library that a C program loads would
    // free with snug what the C library had allocated.
    let mut objcopy = tool("OBJCOPY", "objcopy");
    for name in MALLOC_CALLS {
        objcopy.arg(format!("--redefine-sym={name}=snug_rust_{name}"));
        objcopy.arg(format!("--keep-global-symbol=snug_rust_{name}"));
    }
    for section in [".text", ".text.unlikely"] {
        objcopy.arg(format!("--rename-section={section}=snug_text"));
    }
    run(objcopy.arg(&object));
    link("snug_rust_malloc", &[object], out);
}

fn main() {
    let out = PathBuf::from(cargo("OUT_DIR"));
    for folder in ["include", "rust", "src/heap", "src/os", "src/malloc"] {
        println!("cargo:rerun-if-changed={folder}");
    }
    println!("cargo:rustc-link-search=native={}", out.display());
    build_heap(&out);
    if cargo("CARGO_CFG_TARGET_OS") == "linux" && cargo("CARGO_CFG_TARGET_POINTER_WIDTH") == "64" {
        build_malloc(&out);
    }
}
