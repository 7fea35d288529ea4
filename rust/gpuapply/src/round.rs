//! Runs one plan over some of a job's elements: loads the inputs, computes once what no element changes, and stores
//! the results as they come.

use std::time::Instant;

use gpuapply_compiler::{InputValue, Inquiry, Prepared, ResultField, ResultLayout};

use crate::balance::{Findings, build_ahead, run_batch};
use crate::batch::Batch;
use crate::cache::Entry;
use crate::decode::Decoder;
use crate::elements::Elements;
use crate::forms::scalars;
use crate::inputs::DeviceInputs;
use crate::job::{Gathering, Job, JobError, Report, Session};
use crate::kernels::Books;
use crate::lending::can_lend;
use crate::open_device::{OpenDevice, workload};
use crate::profile::Profile;
use crate::readback::Rows;
use crate::reading::Reading;
use crate::storing::Store;
use crate::transfer::HostInput;

pub struct Round<'r> {
    pub job: &'r Job,
    pub elements: Elements<'r>,
    pub streams: &'r [u32],
    pub devices: &'r [OpenDevice],
}

impl Round<'_> {
    pub fn run(
        &self,
        entry: &mut Entry,
        inquiry: &mut Inquiry,
        session: &mut dyn Session,
        store: &mut Store,
        report: &mut Report,
    ) -> Result<Findings, JobError> {
        let (plan, single, start) = (&*entry.plan, self.job.single_precision, Instant::now());
        let (mut strings, mut scalars) = (plan.strings().clone(), scalars(plan, inquiry));
        let value = |&input| inquiry.resident(input).map_or_else(|| Ok(inquiry.value(input, &mut strings)), Err);
        let values: Vec<Result<InputValue, _>> = plan.inputs().iter().map(value).collect();
        let host_inputs = values.iter().map(|value| match value {
            Ok(value) => Ok(HostInput::of(value, single)),
            Err(resident) => {
                HostInput::resident(resident.clone(), self.devices.iter().map(|open| &open.device), single, session)
            }
        });
        let host_inputs: Vec<HostInput> = host_inputs.collect::<Result<_, _>>()?;
        let (prepared_values, prepared_inputs): (Vec<InputValue>, Vec<HostInput>);
        let can_lend = can_lend(self.job, &self.elements, self.devices);
        let gives_columns = can_lend && self.job.gathering == Gathering::Columns;
        let columns = if gives_columns { plan.result.single_fields().len() } else { 0 };
        let mut inputs: Vec<DeviceInputs> = self.devices.iter().map(|_| DeviceInputs::beside(columns)).collect();
        for (inputs, open) in inputs.iter_mut().zip(self.devices) {
            inputs.extend(&host_inputs, &open.device)?;
        }
        report.seconds.upload += start.elapsed().as_secs_f64();

        let work = workload(Some(self.devices[0].info()), &scalars, &self.elements)?;
        let mut main = plan;
        let prepared = plan.worth_preparing(&work);
        if let Some(Prepared { main: plan, .. }) = prepared {
            let Round { job, ref elements, streams, devices } = *self;
            let batch = Batch {
                job,
                elements,
                streams,
                devices,
                plan,
                scalars: &scalars,
                inputs: &inputs,
                dense: None,
                lent: &[],
            };
            build_ahead(&batch, 0, &mut Books { profile: &mut entry.profile, report, session })?;
        }
        let setup = prepared
            .map(|prepared| self.prepare(prepared, &scalars, &inputs, &mut entry.setup_profile, session, report));
        if let (Some(prepared), Some(values)) = (prepared, setup.transpose()?.flatten()) {
            prepared_values = values;
            prepared_inputs = prepared_values.iter().map(|value| HostInput::of(value, single)).collect();
            for (inputs, open) in inputs.iter_mut().zip(self.devices) {
                inputs.extend(&prepared_inputs, &open.device)?;
            }
            scalars.extend(prepared_values.iter().map(InputValue::as_scalar));
            main = &prepared.main;
        }

        let decoder = Decoder::new(&plan.result, inquiry, strings);
        let dense = decoder.dense_shape(&plan.result);
        if self.elements.are_consecutive() {
            store.start(dense.clone());
        }
        let Round { job, ref elements, streams, devices } = *self;
        let reading = Reading { job, elements, plan: main, decoder: &decoder, dense: dense.as_ref() };
        let columns = inputs[0].packing.columns(&main.result);
        let lent = if can_lend { store.rooms_to_lend(columns, &reading, session) } else { Vec::new() };
        let batch = Batch {
            job,
            elements,
            streams,
            devices,
            plan: main,
            scalars: &scalars,
            inputs: &inputs,
            dense: dense.as_ref(),
            lent: &lent,
        };
        let mut undecoded = Vec::new();
        let findings = run_batch(&batch, &mut entry.profile, session, report, &mut |finished, has_failed, session| {
            store.take(finished, has_failed, &reading, session).map(|more| undecoded.extend(more))
        })?;
        store.end_round(session);
        if !std::ptr::eq(main, plan) && self.elements.are_consecutive() {
            report.schedule = after_preparing(&report.schedule);
        }
        Ok(Findings { undecoded, ..findings })
    }

    /// The values that no element changes, unless computing them raised a condition.
    fn prepare(
        &self,
        prepared: &Prepared,
        scalars: &[Option<f64>],
        inputs: &[DeviceInputs],
        profile: &mut Profile,
        session: &mut dyn Session,
        report: &mut Report,
    ) -> Result<Option<Vec<InputValue<'static>>>, JobError> {
        let first = [self.elements.at(0)];
        let (job, elements, streams, devices) = (self.job, &Elements::Chosen(&first), self.streams, &self.devices[..1]);
        let mut rows = None;
        let batch =
            Batch { job, elements, streams, devices, plan: &prepared.setup, scalars, inputs, dense: None, lent: &[] };
        let findings = run_batch(&batch, profile, session, report, &mut |finished, _, _| {
            rows = Some(Rows::of(finished, finished.pools[0].integers()?)?);
            Ok(())
        })?;
        let is_clean = findings.unfinished.is_empty() && findings.lowest.iter().all(Option::is_none);
        let (ResultLayout::Rows { fields, .. }, Some(rows), true) = (&prepared.setup.result, rows, is_clean) else {
            return Ok(None);
        };
        let value = |field: &ResultField| match *field {
            ResultField::Int { column } => InputValue::Int(rows.integers[column]),
            ResultField::Real { column, complex: false } => InputValue::Real(rows.reals[column]),
            ResultField::Real { column, .. } => InputValue::Reals(rows.reals[column..column + 2].to_vec().into()),
            ResultField::Array { column, real } => {
                let cells =
                    rows.integers[column] as usize..(rows.integers[column] + rows.integers[column + 1]) as usize;
                if real {
                    InputValue::Reals(rows.real_pool[cells].to_vec().into())
                } else {
                    InputValue::Ints(rows.integer_pool[cells].to_vec().into())
                }
            }
        };
        Ok(Some(fields.iter().map(value).collect()))
    }
}

pub fn after_preparing(schedule: &str) -> String {
    format!("shared work once, then {schedule}")
}
