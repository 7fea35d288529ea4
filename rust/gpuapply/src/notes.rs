//! Makes the text that a launch has noted, with the session's help.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gpuapply_compiler::{FIRST_NOTE, JOINED, Kind, LAST_NOTE, PICKED, Shape, StringTable, Wording, double_precision};

use crate::job::{Object, Session, Values};
use crate::objects::{Text, attribute, values_of};

/// The bits of a value in a note.
type Bits = [i32; 2];

pub struct Notes<'n> {
    strings: &'n StringTable,
    pool: &'n [i32],
    single_precision: bool,
    /// The strings of each chain that has been worded. Only a whole call can have other than one.
    worded: HashMap<i32, Vec<String>>,
}

pub fn is_noted(code: i32) -> bool {
    (LAST_NOTE..=FIRST_NOTE).contains(&code)
}

impl<'n> Notes<'n> {
    pub fn new(strings: &'n StringTable, pool: &'n [i32], single_precision: bool) -> Notes<'n> {
        Notes { strings, pool, single_precision, worded: HashMap::new() }
    }

    /// As [`StringTable::text`], and for a noted string that has been worded.
    pub fn text(&self, code: i32) -> Option<Option<String>> {
        if is_noted(code) { self.worded.get(&code)?.first().cloned().map(Some) } else { self.strings.text(code) }
    }

    /// The function and the list of arguments of a noted call.
    pub fn call(&self, code: i32, text: Text) -> Option<(&'n Wording, Object)> {
        let (root, values) = self.chain(code)?;
        let (wording, mut values) = (self.strings.wording(root)?, values.into_iter());
        let length = wording.is_elementwise.then_some(1);
        let items = wording.arguments.iter().map(|(_, shape)| self.object(shape, length, &mut values, text));
        Some((wording, named_list(wording, items.collect::<Option<_>>()?)))
    }

    /// Words these strings, and those that they are made of. The session is asked once for each kind of call at each
    /// depth.
    pub fn word(&mut self, codes: impl IntoIterator<Item = i32>, session: &mut dyn Session) {
        let mut open: BTreeSet<i32> = codes.into_iter().filter(|&code| is_noted(code)).collect();
        // A chain's parts were noted before it, so they have higher codes.
        let mut needed = Vec::new();
        while let Some(code) = open.pop_first() {
            let parts = self.parts(code);
            open.extend(parts.iter().filter(|&&part| is_noted(part) && !self.worded.contains_key(&part)));
            needed.push((code, parts));
        }
        let (mut depths, mut levels) = (HashMap::new(), BTreeMap::<(usize, i32), Vec<i32>>::new());
        for (code, parts) in needed.into_iter().rev() {
            let depth = parts.iter().filter_map(|part| depths.get(part)).max().map_or(0, |depth| depth + 1);
            depths.insert(code, depth);
            self.chain(code).inspect(|(root, _)| levels.entry((depth, *root)).or_default().push(code));
        }
        for ((_, root), codes) in levels {
            let made = match self.strings.wording(root) {
                Some(wording) => self.ask(wording, codes, session),
                None => codes.into_iter().filter_map(|code| Some((code, vec![self.assembled(code)?]))).collect(),
            };
            self.worded.extend(made);
        }
    }

    /// The root, and the values in the order in which they were noted.
    fn chain(&self, mut code: i32) -> Option<(i32, Vec<Bits>)> {
        let mut values = Vec::new();
        while is_noted(code) {
            let note = self.pool.get((FIRST_NOTE - code) as usize..)?.first_chunk::<3>()?;
            values.push([note[1], note[2]]);
            code = note[0];
        }
        values.reverse();
        (code >= 0).then_some((code, values))
    }

    /// The codes that a chain is made from. Joined text within joined text is opened, so that text which grows in a
    /// loop is not made at every length.
    fn parts(&self, code: i32) -> Vec<i32> {
        match self.chain(code) {
            Some((JOINED, _)) => {
                let (mut open, mut parts) = (vec![code], Vec::new());
                while let Some(part) = open.pop() {
                    match self.chain(part).filter(|_| is_noted(part)) {
                        Some((JOINED, values)) => open.extend(values.iter().rev().map(|bits| bits[0])),
                        _ => parts.push(part),
                    }
                }
                parts
            }
            Some((PICKED, values)) => vec![values[0][0]],
            _ => codes_read(|text| self.call(code, text)),
        }
    }

    fn assembled(&self, code: i32) -> Option<String> {
        match self.chain(code)? {
            (PICKED, values) => self.worded.get(&values[0][0])?.get(values[1][0] as usize).cloned(),
            _ => self.parts(code).into_iter().map(|part| Some(self.text(part)?.unwrap_or("NA".into()))).collect(),
        }
    }

    fn ask(&self, wording: &Wording, codes: Vec<i32>, session: &mut dyn Session) -> Vec<(i32, Vec<String>)> {
        let call = |code: i32| Some((code, self.call(code, &|code| self.text(code))?.1));
        let (codes, calls): (Vec<i32>, Vec<Object>) = codes.into_iter().filter_map(call).unzip();
        let texts = match wording.is_elementwise {
            true => {
                let texts = session.word(&wording.function, calls.into_iter().reduce(end_to_end).into_iter().collect());
                texts.into_iter().flatten().flatten().map(|text| Some(vec![text])).collect()
            }
            false => session.word(&wording.function, calls),
        };
        codes.into_iter().zip(texts).filter_map(|(code, texts)| Some((code, texts?))).collect()
    }

    fn object(
        &self,
        shape: &Shape,
        length: Option<usize>,
        values: &mut impl Iterator<Item = Bits>,
        text: Text,
    ) -> Option<Object> {
        let (mut integers, mut reals) = (Vec::new(), Vec::new());
        if !matches!(shape.kind, Kind::Null | Kind::List) {
            let length = length.or_else(|| Some(values.next()?[0] as usize))?;
            match shape.kind {
                Kind::Double => reals.extend(values.take(length).map(|bits| self.real(bits))),
                Kind::Complex => reals.extend(values.take(2 * length).map(|bits| self.real(bits))),
                _ => integers.extend(values.take(length).map(|bits| bits[0])),
            }
        }
        let items = shape.fields.iter().map(|field| self.object(field, None, values, text)).collect::<Option<_>>()?;
        let attributes =
            shape.attributes.iter().map(|(name, own)| attribute(name, self.object(own, None, values, text)?));
        let attributes = attributes.collect::<Option<_>>()?;
        Some(Object { values: values_of(&shape.kind, integers, reals, items, text)?, attributes })
    }

    fn real(&self, [low, high]: Bits) -> f64 {
        match self.single_precision {
            true => double_precision(f32::from_bits(low as u32)),
            false => f64::from_bits(u64::from(high as u32) << 32 | u64::from(low as u32)),
        }
    }
}

/// The codes whose strings `decode` asks for.
pub fn codes_read<T>(decode: impl FnOnce(Text) -> T) -> Vec<i32> {
    let codes = std::cell::RefCell::new(Vec::new());
    decode(&|code| {
        codes.borrow_mut().push(code);
        Some(None)
    });
    codes.into_inner()
}

fn named_list(wording: &Wording, items: Vec<Object>) -> Object {
    let names = Values::Character(wording.arguments.iter().map(|(name, _)| Some(name.clone())).collect());
    Object { values: Values::List(items), attributes: vec![("names".into(), Object::bare(names))] }
}

/// Two values of one form, with the cells of each vector of the second after those of the first.
fn end_to_end(mut first: Object, second: Object) -> Object {
    match (&mut first.values, second.values) {
        (Values::List(own), Values::List(more)) => {
            *own = std::mem::take(own).into_iter().zip(more).map(|(own, more)| end_to_end(own, more)).collect()
        }
        (Values::Logical(own), Values::Logical(more)) | (Values::Integer(own), Values::Integer(more)) => {
            own.extend(more)
        }
        (Values::Double(own), Values::Double(more)) => own.extend(more),
        (Values::Character(own), Values::Character(more)) => own.extend(more),
        _ => {}
    }
    first
}
