//! Flags and file lists.

use std::path::Path;

use fud3_sim::{Files, Sources};

struct Folder<'a>(&'a [(&'a str, &'a str)]);

impl Files for Folder<'_> {
    fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>> {
        Ok(self.0.iter().find(|(name, _)| Path::new(name) == path).map(|(_, text)| text.as_bytes().to_vec()))
    }
}

/// The flags in their one spelling and the other words, each joined by `|`.
fn read(words: &str, files: &[(&str, &str)]) -> Result<[String; 2], String> {
    let read = |words: &[String]| {
        let mut sources = Sources::new();
        let others = sources.read_flags(words, &Folder(files), &|name| (name == "ROOT").then(|| "/a b".to_owned()));
        others.map(|others| (sources.to_flags(), others)).map_err(|error| error.to_string())
    };
    let (flags, others) = read(&words.split(' ').map(str::to_owned).collect::<Vec<_>>())?;
    assert_eq!(read(&flags), Ok((flags.clone(), Vec::new())));
    Ok([flags.join("|"), others.join("|")])
}

#[test]
fn each_simulators_spelling_is_taken() {
    for (spellings, wanted) in [
        (&["--top t", "--top=t", "--top-module t", "-s t"][..], "--top|t"),
        (&["-I a -Ib", "+incdir+a+b+"], "-I|a|-I|b"),
        (&["-D A -DB=x=y", "+define+A+B=x=y"], "-D|A=1|-D|B=x=y"),
        (&["+define+A=(1+2)+B=\"+\""], "-D|A=(1+2)|-D|B=\"+\""),
        (&["-GN=1 -G N=2", "-pvalue+N=2"], "-P|N=2"),
        (&["-Ptb.N=010", "+parameter+tb.N=010"], "-P|tb.N=010"),
        (&["-GN=020", "-GN=0x10"], "-P|N=32'sh10"),
        (&["-GN=-0x1", "-GN=0XFFFFFFFF"], "-P|N=32'shffffffff"),
        (&["-GN=0.5"], "-P|N=0.5"),
        (&["-Wall --no-assert-case a.vlt", "--assert --no-assert-case -Wall a.vlt"], "--no-assert-case|-Wall|a.vlt"),
        (&["-y lib -v c.v +libext+.vl", "-ylib -l c.v -Y.vl"], "-y|lib|-v|c.v|-Y|.vl"),
        (&["--x-assign fast", "--x-assign=0"], "--x-initial|unique|--x-assign|0"),
        (&["-DA -DB -UA", "-UB -D B -U A"], "-D|B=1"),
        (&["-sv -g2012 +integer-width+32 -Ttyp a.v b.v a.v", "-O3 -j 4 --Mdir=obj a.v b.v"], "a.v|b.v"),
    ] {
        for words in spellings {
            assert_eq!(read(words, &[]), Ok([wanted.into(), String::new()]), "{words}");
        }
    }
    assert_eq!(read("+N=1 a.v --other +verbose", &[]), Ok(["a.v".into(), "+N=1|--other|+verbose".into()]));
}

#[test]
fn lists_nest_and_keep_the_order_of_files() {
    let files =
        [("all.f", "a.v -F ip/core.f\n-f ip/plain.f +fast"), ("ip/core.f", "+incdir+inc b.v"), ("ip/plain.f", "c.v")];
    assert_eq!(
        read("first.v -f all.f last.v", &files),
        Ok(["-I|ip/inc|first.v|a.v|ip/b.v|c.v|last.v".into(), "+fast".into()])
    );
}

#[test]
fn lists_have_comments_quotes_and_variables() {
    let list = "\u{feff}# one\r\n// two\r/* three\r\n */ $ROOT/a.v ${ROOT}//b.v \"$(ROOT)/c d.v\" // four\r\n\
                my design.v\r\n+define+S=\"x y\" -DH=8'hff e\\ f.v \\\r\n";
    let [flags, _] = read("-f l.f", &[("l.f", list), ("my design.v", "")]).unwrap();
    assert_eq!(flags, "-D|S=\"x y\"|-D|H=8'hff|/a b/a.v|/a b//b.v|/a b/c d.v|my design.v|e f.v");
}

#[test]
fn a_mistake_in_a_list_has_its_line() {
    for (line, wanted) in [
        ("--bogus", "l.f:2: unknown flag `--bogus`"),
        ("b\0.\0v\0", "l.f:2: this is not text"),
        ("-I", "l.f:2: `-I` needs a value"),
        ("-j b.v", "l.f:2: `-j` needs a number, not `b.v`"),
        ("-f l.f", "l.f:2: the file list l.f includes itself"),
        ("-f gone.f", "l.f:2: there is no file list gone.f"),
        ("$NOPE/a.v", "l.f:2: the variable `NOPE` is not set"),
        ("\"open", "l.f:2: this quote is never closed"),
        ("/* open", "l.f:2: this comment is never closed"),
        ("+integer-width+16", "l.f:2: `+integer-width+16` changes results"),
        ("-T max", "l.f:2: `-T` changes results"),
        ("+maxdelays", "l.f:2: `+maxdelays` changes results"),
        ("-GN=0x100000000", "l.f:2: `0x100000000` is not a number of 32 bits"),
        ("-GN", "l.f:2: `N` should be PARAMETER=VALUE"),
    ] {
        let error = read("-f l.f", &[("l.f", &format!("a.v\n{line}"))]).unwrap_err();
        assert!(error.starts_with(wanted), "{error}");
    }
}
