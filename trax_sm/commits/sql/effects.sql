-- name: attend
update trax_effect
set attended_until = {now} + :period {seconds}
where system = :system and shape = :shape;

-- name: recall
select answer from trax_reading where claim = :claim and question = :question;

-- name: remember
-- Of two attempts that overlap, both get the answer of the first to write.
insert into trax_reading (claim, question, answer)
select key, :question, :answer from effect_claim where key = :claim and settled_at is null
on conflict (claim, question) do update set answer = trax_reading.answer
returning answer;

-- name: forget
-- The claim itself stays, or a worker that took the job earlier would call the handler again.
update effect_claim set outcome = 'null' where key = :claim and settled_at is not null;
delete from trax_reading where claim = :claim;

-- name: end_job
update trax_job
set payload = null, due_at = null, fence = null, attempts = :attempts, code = :code,
    message = :message
where id = :id and payload is not null;
