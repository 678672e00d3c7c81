"""A ladder or a closing run may keep a cup."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("web", "0003_assignments"),)

    operations = (
        migrations.AlterField(
            model_name="queuedjob",
            name="kind",
            field=models.CharField(
                choices=[
                    ("check", "Check"),
                    ("feedback", "Feedback"),
                    ("ladder", "Ladder"),
                    ("practice", "Practice"),
                    ("closing", "Closing run"),
                    ("cup", "Cup"),
                ],
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="Cup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("variant", models.TextField()),
                ("size", models.PositiveIntegerField()),
                ("games", models.PositiveIntegerField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("page", models.TextField(blank=True)),
                ("entrants", models.ManyToManyField(related_name="cups", to="web.entrant")),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="cup", to="web.siterun"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="queuedjob",
            name="cup",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="web.cup"
            ),
        ),
    )
